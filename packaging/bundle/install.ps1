# Installs Veredas for this user, with no administrator. Workspaces and keys are left as they are.
$ErrorActionPreference = "Stop"
Set-Location -LiteralPath $PSScriptRoot
$target = Join-Path $env:LOCALAPPDATA "Programs\Veredas"

foreach ($line in Get-Content SHA256SUMS -Encoding UTF8) {
    $sum, $file = $line -split "  ", 2
    if ((Get-FileHash -LiteralPath $file).Hash -ne $sum) { throw "$file is damaged. Copy Veredas again." }
}
if (Test-Path -LiteralPath $target) { Remove-Item -LiteralPath $target -Recurse }
New-Item -ItemType Directory -Path $target | Out-Null
Copy-Item app, docs, README.md -Destination $target -Recurse
if (Test-Path models) {
    $models = New-Item -ItemType Directory -Force -Path (Join-Path $env:LOCALAPPDATA "veredas\models")
    Copy-Item models\*.gguf, models\*.onnx -Destination $models
}
$link = Join-Path ([Environment]::GetFolderPath("Programs")) "Veredas Desktop.lnk"
$shortcut = (New-Object -ComObject WScript.Shell).CreateShortcut($link)
$shortcut.TargetPath = Join-Path $target "app\Veredas Desktop.exe"
$shortcut.Save()
"Veredas is in the Start menu. To check it: $target\app\veredas.exe doctor"
