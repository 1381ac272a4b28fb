"""Mutation testing of the algorithm modules. docs/mutation.md gives the method."""
