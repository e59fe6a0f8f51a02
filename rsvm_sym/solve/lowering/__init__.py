"""From a disciplined problem and its numbers to what a solver takes."""
