"""The manual as a site: python3 run.py manual. Its sources are `docs/` and `notebooks/`."""

import re

project = "rsvm-sym"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinxarg.ext"]
root_doc = "docs/index"
include_patterns = ["docs/**.md", "docs/**.rst", "notebooks/*"]
html_theme, html_title, html_show_copyright = "furo", "rsvm-sym", False

default_role = "code"
autodoc_typehints, add_module_names = "none", False
myst_heading_anchors = 4
myst_enable_extensions = ["dollarmath"]
nb_execution_mode = "off"
# Pygments has no lexer for the `output` blocks, and sphinx-argparse none of the hooks of MyST.
suppress_warnings = ["misc.highlighting_failure", "myst.domains"]


def _keep_bars(app, what, name, member, options, lines):
    """In a docstring, |t| is an absolute value and no substitution."""
    lines[:] = [re.sub(r"(`[^`]*`)|\|", lambda found: found[1] or r"\|", line) for line in lines]


def _is_of_scikit_learn(app, what, name, member, skip, options):
    return True if name.endswith(("_request", "_routing")) else None


def setup(app):
    app.connect("autodoc-process-docstring", _keep_bars)
    app.connect("autodoc-skip-member", _is_of_scikit_learn)
