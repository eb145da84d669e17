"""The rule languages, what each must declare, and the registry that finds them."""
