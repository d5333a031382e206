"""Which results rest on one trial, which trials stand apart, and what each trial found and contributes."""
