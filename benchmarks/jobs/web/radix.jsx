// The frame of the Radix pages, and a labelled Select.

import * as Radix from "@radix-ui/themes";
import "@radix-ui/themes/styles.css";
import { useId } from "react";

export function Frame({ heading, children }) {
  return (
    <Radix.Theme>
      <Radix.Container size="2" p="5">
        <Radix.Flex direction="column" gap="5">
          <Radix.Heading>{heading}</Radix.Heading>
          {children}
        </Radix.Flex>
      </Radix.Container>
    </Radix.Theme>
  );
}

export function Choice({ label, options, value, onChange }) {
  const id = useId();
  return (
    <Radix.Flex direction="column" gap="1">
      <Radix.Text as="label" htmlFor={id}>
        {label}
      </Radix.Text>
      <Radix.Select.Root value={value} onValueChange={onChange}>
        <Radix.Select.Trigger id={id} />
        <Radix.Select.Content>
          {options.map((option) => (
            <Radix.Select.Item key={option} value={option}>
              {option}
            </Radix.Select.Item>
          ))}
        </Radix.Select.Content>
      </Radix.Select.Root>
    </Radix.Flex>
  );
}
