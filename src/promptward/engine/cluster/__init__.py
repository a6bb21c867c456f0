"""Spreading a job over a Dask cluster.

Workers make the calls and run the checks. The job keeps whatever must exist only once: the gate,
the recordings, the budget, the pacing and the retries.
"""
