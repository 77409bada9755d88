"""Suites of cases, capturing them, scoring models on them, and the verdict."""
