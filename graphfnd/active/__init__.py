"""ADOSE (arXiv 2504.14171): experts that adapt to a new domain, and the choice of stories to label."""
