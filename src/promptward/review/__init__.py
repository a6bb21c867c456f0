"""People's grades: what to grade, the spreadsheet, and the checks that reviewers add."""
