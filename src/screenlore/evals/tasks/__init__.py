"""Suites of tasks for an agent: a start, a task, and a check of the end state."""
