"""Reads a file as a network, in three steps.

`survey/` finds the tables, judges each column by its values and its header, and proposes the outcomes. It alone knows
any vocabulary. `doubts/` asks about whatever could have two meanings. `strict/` then reads the chosen columns as arms,
and guesses nothing.
"""
