"""One module for each workload; each generates its data under the folder it is given."""
