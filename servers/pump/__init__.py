"""The pumps: a normalize process that feeds an interpreter process, through pipes."""
