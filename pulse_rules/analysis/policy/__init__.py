"""What a team has decided: its configuration, and the findings that it has accepted."""
