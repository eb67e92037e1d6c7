"""One module for each subcommand of `matchbox`."""
