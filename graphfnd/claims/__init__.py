"""Claims, published fact-checks, and what is known of a story before anyone has labelled one."""
