import uwgen


def digest(path):
    return uwgen.open_dataset(path).manifest["digest"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
