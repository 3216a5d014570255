"""Unattended work: the steps of a job, and the scheduler that runs them."""
