"""The environment in which a program sees one platform: the driver with bugs of tests/faulty_driver."""

from support.command import BUILD

PLATFORM = "Faulty Driver"
POCL = "libpocl.so.2"
OCLGRIND = "/usr/lib/oclgrind/liboclgrind-rt-icd.so"  # builds a kernel in a tenth of PoCL's time


def faulty_driver(bug: str, *, over: str = POCL, kernel: str = "", launch: int = 0) -> dict[str, str]:
    """`bug` is one of the names in faulty_driver.cpp, or empty for a right driver."""
    variables = {"OCL_ICD_VENDORS": f"{BUILD}/tests/faulty_driver/vendors/", "FAULTY_DRIVER_BUG": bug,
                 "FAULTY_DRIVER_OVER": over}
    if kernel:
        variables["FAULTY_DRIVER_KERNEL"] = kernel
    if launch:
        variables["FAULTY_DRIVER_LAUNCH"] = str(launch)
    return variables
