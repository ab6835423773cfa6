"""What changed between two runs, or how far a run is from a device's profile.

reading    results and profiles, from files
pairing    which item of one sequence is which of another
lines      source lines, paired across an edit
launches   two launches, side by side
device     a launch beside the device's
comparing  `compare`, and its verdict
outline    what the views say; `text` and `page` lay it out
"""
