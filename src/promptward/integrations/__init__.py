"""Other tools' files, read without running their code or calling their URLs."""
