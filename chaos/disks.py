"""A small disk of its own under a server, which can be filled, or lose its power."""

import errno
import fcntl
import os
import struct
import subprocess
from contextlib import suppress
from pathlib import Path

_SIZE = 1024**3
_SHUT_DOWN, _NO_FLUSH = 0x8004587D, 2  # EXT4_IOC_SHUTDOWN, and its flag for writing nothing more.


class Disk:
    """ext4 in a file. Only `unshare`'s namespace has it mounted."""

    def __init__(self, image: Path, folder: Path) -> None:
        self._image, self._folder = image, folder
        self._filler = folder / ".filler"
        with image.open("wb") as file:
            file.truncate(_SIZE)
        subprocess.run(["mkfs.ext4", "-q", "-m", "0", image], check=True)
        self._mount()

    def _mount(self) -> None:
        subprocess.run(["mount", "--mkdir", "-o", "loop", self._image, self._folder], check=True)

    def fill(self) -> None:
        with self._filler.open("wb") as file:
            size, step = 0, _SIZE
            while step >= 4096:
                try:
                    os.posix_fallocate(file.fileno(), size, step)
                    size += step
                except OSError as error:
                    if error.errno != errno.ENOSPC:
                        raise
                    step //= 2

    def free(self) -> None:
        """Synced, or a power cut soon afterwards would bring the filler back."""
        with suppress(FileNotFoundError):
            self._filler.unlink()
        descriptor = os.open(self._folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

    def cut_power(self) -> None:
        """Whatever has not been synced is lost, with the journal's open transaction."""
        if not self._folder.is_mount():
            raise RuntimeError(f"{self._folder} is not this disk.")
        descriptor = os.open(self._folder, os.O_RDONLY)
        try:
            fcntl.ioctl(descriptor, _SHUT_DOWN, struct.pack("I", _NO_FLUSH))
        finally:
            os.close(descriptor)

    def power_on(self) -> None:
        subprocess.run(["umount", self._folder], check=True)
        self._mount()
