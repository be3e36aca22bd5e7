"""The story and the growth as 16:9 slides, which Present shows and PowerPoint edits."""
