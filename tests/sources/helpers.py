from uwgen.sources import LAYOUTS, find_scenes, load_scene


def load(entry, size=None):
    return load_scene(entry, entry.read(), size or LAYOUTS[entry.source].usual_size)


def by_name(*sources):
    return {entry.scene: entry for entry in find_scenes(sources)}
