"""The tables of what else a conclusion rests on: single trials, slopes, risk of bias and certainty."""
