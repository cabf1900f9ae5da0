"""Learning under p-Tampering Attacks, after Mahloujifar, Diochnos and Mahmoody."""
