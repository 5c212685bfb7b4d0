"""Moving a configuration's resources from hashicorp/google to Stratiform, and back.

`proposal` works out the edits in memory, `transaction` writes and restores files, and `proof` compares two plans.
`moving` runs them in order.
"""
