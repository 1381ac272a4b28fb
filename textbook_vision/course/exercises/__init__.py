"""The checks for each chapter's exercises."""
