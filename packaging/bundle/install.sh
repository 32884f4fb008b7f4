#!/bin/sh
# Installs Veredas for this user, with no administrator. Workspaces and keys are left as they are.
set -eu
cd "$(dirname "$0")"
data="${XDG_DATA_HOME:-$HOME/.local/share}"
target="$data/veredas/program"

sha256sum --check --quiet SHA256SUMS || { echo "This copy of Veredas is damaged. Copy it again." >&2; exit 1; }
mkdir -p "$data/veredas/models" "$data/applications" "$HOME/.local/bin"
# The version in use gives way only to a whole new one.
rm -rf "$target.new"
mkdir "$target.new"
cp -RP app docs README.md veredas.svg "$target.new"
# A FAT drive does not keep the right to execute.
chmod +x "$target.new/app/veredas" "$target.new/app/_internal/programs/"*
rm -rf "$target"
mv "$target.new" "$target"
for model in models/*.gguf models/*.onnx; do
    [ -f "$model" ] || continue
    cp "$model" "$data/veredas/$model.new"
    mv "$data/veredas/$model.new" "$data/veredas/$model"
done
ln -sf "$target/app/veredas" "$HOME/.local/bin/veredas"
cat > "$data/applications/veredas.desktop" <<END
[Desktop Entry]
Type=Application
Name=Veredas Desktop
Comment=Ask documents a question, check each finding and sign off
Comment[pt_BR]=Pergunte aos documentos, confira cada achado e assine
Exec="$target/app/veredas"
Icon=$target/veredas.svg
Categories=Office;
StartupWMClass=veredas
END
if [ -f sandbox.tar ] && ! "$target/app/veredas" sandbox build --load sandbox.tar >/dev/null 2>&1; then
    echo "Docker is not in use here, so free code will run in the embedded sandbox."
fi
echo "Veredas is in the applications menu, and at $HOME/.local/bin/veredas. To check it: veredas doctor"
