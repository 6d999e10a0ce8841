"""Replies to recent GET requests. Real traffic repeats its words."""

from firth_service.replies import JsonReply

_OVERHEAD = 900  # Bytes of Python objects around each entry.


class ReplyCache:
    """Two generations, each of half the size: what is asked for again moves up to the young one.

    It belongs to one catalog, and so to one version of each model and one state of each list.
    """

    def __init__(self, size: int) -> None:
        self._room = size // 2
        self._used = 0
        self._young: dict[tuple[str, bytes], JsonReply] = {}
        self._old: dict[tuple[str, bytes], JsonReply] = {}

    def get(self, key: tuple[str, bytes]) -> JsonReply | None:
        reply = self._young.get(key)
        if reply is None and (reply := self._old.pop(key, None)):
            self.put(key, reply)
        return reply

    def put(self, key: tuple[str, bytes], reply: JsonReply) -> None:
        size = len(key[1]) + len(reply.body) + _OVERHEAD
        if size > self._room:
            return
        if self._used + size > self._room:
            self._old, self._young, self._used = self._young, {}, 0
        # orjson's buffer may be several times its content; a copy is just as long as it looks.
        reply.body = bytes(memoryview(reply.body))
        self._young[key] = reply
        self._used += size
