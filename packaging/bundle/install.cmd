@echo off
rem Double-click to install. By default PowerShell runs no script, so this allows install.ps1 for this once.
setlocal
rem A path inherited from PowerShell 7 would hide Windows PowerShell's own commands.
set "PSModulePath="
powershell.exe -NoProfile -ExecutionPolicy Bypass -File "%~dp0install.ps1"
set "status=%errorlevel%"
if not "%status%"=="0" echo Veredas was not installed. It also runs from here: "%~dp0app\Veredas Desktop.exe"
pause
exit /b %status%
