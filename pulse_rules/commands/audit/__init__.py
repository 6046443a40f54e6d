"""`audit`: runs the rules over traces, and gathers what they found."""
