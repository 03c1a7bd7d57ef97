// The frame of the MUI pages, and MUI's usual recipe for a labelled Select.

import * as Mui from "@mui/material";
import { LocalizationProvider } from "@mui/x-date-pickers";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import { useId } from "react";

export function Frame({ heading, children }) {
  return (
    <LocalizationProvider dateAdapter={AdapterDayjs}>
      <Mui.CssBaseline />
      <Mui.AppBar position="sticky">
        <Mui.Toolbar>
          <Mui.Typography variant="h6">{heading}</Mui.Typography>
        </Mui.Toolbar>
      </Mui.AppBar>
      <Mui.Container maxWidth="md" sx={{ py: 3 }}>
        <Mui.Stack spacing={3}>{children}</Mui.Stack>
      </Mui.Container>
    </LocalizationProvider>
  );
}

export function Choice({ label, options, value, onChange }) {
  const id = useId();
  return (
    <Mui.FormControl fullWidth>
      <Mui.InputLabel id={id}>{label}</Mui.InputLabel>
      <Mui.Select
        labelId={id}
        label={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      >
        {options.map((option) => (
          <Mui.MenuItem key={option} value={option}>
            {option}
          </Mui.MenuItem>
        ))}
      </Mui.Select>
    </Mui.FormControl>
  );
}
