"""Rewrite `jars.txt` after a change of version: `python -m vaxgraph.graph.local.pin`."""

from hashlib import sha256

from vaxgraph.graph.local.distribution import BROWSER_VERSION, NEO4J_VERSION, PINS


def main() -> None:
    import jgo

    jars = jgo.resolve(
        f"org.neo4j:neo4j:{NEO4J_VERSION}+org.neo4j.client:neo4j-browser:{BROWSER_VERSION}"
    )
    lines = []
    for jar in sorted(jars, key=lambda jar: jar.filename):
        checksum = sha256(jar.resolve().read_bytes()).hexdigest()
        fields = f"{checksum} {jar.groupId} {jar.artifactId} {jar.version} {jar.classifier}"
        lines.append(fields.strip() + "\n")
    PINS.write_bytes("".join(lines).encode())


if __name__ == "__main__":
    main()
