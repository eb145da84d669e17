"""One module a subcommand, named as the subcommand is, holding a click `command`."""
