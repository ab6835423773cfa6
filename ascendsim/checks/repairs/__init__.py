"""Finds the edit that mends a kernel's synchronisation, by trying edits on what its cores issued.

A `Passage` is the stretch of the cores' journals around a finding. Each of the `candidates` is an
edit of the source, such as moving a call, which is carried out on the passage. A `rehearsal`
then works out the order that results. `for_races` and `for_hangs` keep the edit that mends the
most, breaks nothing, and holds the pipes back least.
"""
