"""The program on a pseudo-terminal."""

import os
import pty
import select

from tests.stories.project import PATIENCE_SECONDS, wait_until


class Terminal:
    def __init__(self, project, *arguments):
        self._keyboard, device = pty.openpty()
        self.process = project.start(*arguments, stdin=device, stdout=device, stderr=device)
        os.close(device)
        self._unread = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self._keyboard)

    def type(self, text):
        os.write(self._keyboard, text.encode())

    def expect(self, text):
        """Returns what was shown up to and including `text`."""

        def shown():
            if text.encode() not in self._unread and select.select([self._keyboard], [], [], 0)[0]:
                try:
                    self._unread += os.read(self._keyboard, 1 << 16)
                except OSError:
                    raise AssertionError(f"no {text!r} in {self._unread!r}") from None
            return text.encode() in self._unread

        wait_until(shown)
        before, found, self._unread = self._unread.partition(text.encode())
        return (before + found).decode()

    def exit_code(self):
        return self.process.wait(PATIENCE_SECONDS)
