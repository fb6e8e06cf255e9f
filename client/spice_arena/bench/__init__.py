"""``spice bench``: train and score models over an archive, with no server."""
