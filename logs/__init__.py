"""Writing the dialog log; reading it and other people's logs."""
