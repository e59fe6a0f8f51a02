"""What can be claimed, and verdicts, as plain values."""
