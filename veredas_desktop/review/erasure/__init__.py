"""Erasing a site or a document for good, while the chains and signatures still verify."""
