// Runs a command line and copies its output from a Windows pipe until that closes, as a script that
// captures output does. Wine gives a Unix pipe other rules.
#include <stdio.h>
#include <windows.h>

int main(int count, char **arguments) {
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    STARTUPINFOA start = {.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES};
    PROCESS_INFORMATION process;
    HANDLE output;
    char bytes[4096];
    DWORD length;
    if (count != 2 || !CreatePipe(&output, &start.hStdOutput, &inherited, 0)) return 2;
    if (!CreateProcessA(NULL, arguments[1], NULL, NULL, TRUE, 0, NULL, NULL, &start, &process)) return 1;
    CloseHandle(start.hStdOutput);
    while (ReadFile(output, bytes, sizeof bytes, &length, NULL)) fwrite(bytes, 1, length, stdout);
    return 0;
}
