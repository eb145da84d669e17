"""The store as files in a data folder."""
