"""Compile the plugin's protocol.proto into the descriptor set that it loads."""

from pathlib import Path

from grpc_tools import protoc

PLUGIN = Path(__file__).parents[1] / "src" / "stratiform" / "plugin"


def compile_to(target: Path) -> None:
    if protoc.main(["protoc", f"-I{PLUGIN}", f"--descriptor_set_out={target}", "protocol.proto"]):
        raise SystemExit("protoc failed")


if __name__ == "__main__":
    compile_to(PLUGIN / "protocol.binpb")
