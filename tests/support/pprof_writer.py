"""Writes pprof profiles whose every number is known."""


def varint(number):
    number &= 2**64 - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """Each field is (number, value), and a value is an integer or bytes."""
    return b"".join(varint(key << 3) + varint(value) if isinstance(value, int)
                    else varint(key << 3 | 2) + varint(len(value)) + value for key, value in fields)


class Profile:
    def __init__(self, *types, default=None):
        """A type is "name/unit"."""
        self.strings = {"": 0}
        self.n_ids = 0
        self.fields = [(1, message(*zip((1, 2), map(self.text, kind.split("/"))))) for kind in types]
        if default:
            self.fields.append((14, self.text(default)))

    def text(self, text):
        return self.strings.setdefault(text, len(self.strings))

    def _add(self, key, *fields):
        self.n_ids += 1
        self.fields.append((key, message((1, self.n_ids), *fields)))
        return self.n_ids

    def mapping(self, path, start=0, offset=0, build_id=""):
        return self._add(3, (2, start), (4, offset), (5, self.text(str(path))), (6, self.text(build_id)))

    def location(self, *names, mapping=0, address=0):
        """Innermost first. Function number N is at line 10 N of a.go."""
        functions = [self._add(5, (2, self.text(name)), (4, self.text("a.go"))) for name in names]
        lines = [(4, message((1, function), (2, 10 * (i + 1)))) for i, function in enumerate(functions)]
        return self._add(4, (2, mapping), (3, address), *lines)

    def sample(self, locations, *values, **labels):
        """Leaf first."""
        labels = [(3, message((1, self.text(key)), (3, value) if isinstance(value, int) else (2, self.text(value))))
                  for key, value in labels.items()]
        self.fields.append((2, message(*((1, id) for id in locations), (2, b"".join(map(varint, values))), *labels)))

    def write(self, path):
        path.write_bytes(message(*self.fields, *((6, text.encode()) for text in self.strings)))
        return path
