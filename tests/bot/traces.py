"""Searching files for a Discord id, however it might be written."""


def files_naming(discord_id, folder, pattern="**/*"):
    spellings = [discord_id.to_bytes(8, order) for order in ("big", "little")]
    spellings.append(str(discord_id).encode())
    return [
        path.name
        for path in folder.glob(pattern)
        if path.is_file() and any(found in bytes(path) + path.read_bytes() for found in spellings)
    ]
