from tests.support.in_process import read_in_this_process  # noqa: F401
