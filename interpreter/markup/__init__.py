"""An author's HTML, rich media and actions, from template to reply."""
