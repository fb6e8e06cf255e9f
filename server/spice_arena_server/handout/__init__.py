"""What the server hands to participants: its own client, and a script that needs none."""
