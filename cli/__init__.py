"""The `lidwatch` command line: one module for each subcommand, starting from `main`."""
