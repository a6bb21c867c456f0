"""Users' own Python: loading it per folder and version, and calling it."""

PIN_OPTION = "__code__"  # among the options of a check that runs a user's code
