"""The icons, the theme and the templates of the reports."""
