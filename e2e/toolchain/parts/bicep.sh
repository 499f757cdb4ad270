title='Bicep'

recipe() {
  conda_install "$1/conda" dotnet-runtime=10.0.0
  conda_install "$1/packages" --no-deps bicep=0.29.47 marksman=2025_11_30
  cp -R "$1/packages/libexec/bicep" "$1/bicep"

  # The package lacks the libraries that `bicep jsonrpc` loads; marksman's copies fit.
  local library
  for library in StreamJsonRpc MessagePack MessagePack.Annotations Microsoft.NET.StringTools \
    Nerdbank.Streams Microsoft.VisualStudio.Threading Microsoft.VisualStudio.Validation; do
    cp -f "$1/packages/libexec/marksman/$library.dll" "$1/bicep/"
  done
  rm -rf "$1/packages" "$1/bicep/System.IO.Pipelines.dll"

  # Bicep targets .NET 8, hence the roll-forward. Diagnostics would leave sockets in TMPDIR.
  cat >"$1/bin/bicep" <<WRAPPER
#!/bin/sh
export DOTNET_EnableDiagnostics=0
exec "$1/conda/lib/dotnet/dotnet" exec --roll-forward Major "$1/bicep/bicep.dll" "\$@"
WRAPPER
  chmod +x "$1/bin/bicep"
  quietly "$1/bin/bicep" --version
}
