"""A small sheet."""

WIFI = "Yes, and the password is on the wall."
PARKING = "Behind the building."
PHOTOCOPIES = "Copies are 10p a page."
HOURS = "From nine to five."
CAFE = "From ten to four."
SHEET = f"""question,answer
Do you have wifi?,"{WIFI}"
Where can I park?,{PARKING}
Can I use a photocopier?,{PHOTOCOPIES}
When is the shop open?,{HOURS}
When is the cafe open?,{CAFE}
"""
# It could mean either of the last two.
AMBIGUOUS = "open?"
