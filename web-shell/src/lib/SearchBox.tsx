import { Box, Flex, Input, Kbd, useHotkey } from '@postern/ui';
import { Search } from 'lucide-react';
import { useEffect, useEffectEvent, useRef, useState } from 'react';

const TYPING_PAUSE_MS = 250;

interface SearchBoxProps {
  label: string;
  value: string;
  /** Narrower, and leaves `/` to the page's main one. */
  isSecondary?: boolean;
  onChange: (value: string) => void;
}

/** Searches after a pause in typing. `/` enters it; Enter and Escape leave it, which frees j and k for the list. */
export function SearchBox({ label, value, isSecondary, onChange }: SearchBoxProps) {
  const input = useRef<HTMLInputElement>(null);
  // What is being typed. A new `value` that did not come from here, as after Back, replaces it.
  const [draft, setDraft] = useState<string | null>(null);
  const [sent, setSent] = useState(value);
  const [seen, setSeen] = useState(value);
  if (value !== seen) {
    setSeen(value);
    if (value !== sent || draft === value) setDraft(null);
  }
  useHotkey('/', () => input.current?.select(), !isSecondary);

  function send() {
    if (draft === null || draft === value) return;
    setSent(draft);
    onChange(draft);
  }
  const sendLater = useEffectEvent(send);
  useEffect(() => {
    const timer = setTimeout(() => sendLater(), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [draft]);

  const text = draft ?? value;
  return (
    <Flex
      role="search"
      position="relative"
      align="center"
      flex="1"
      minW={isSecondary ? '40' : '56'}
      maxW={isSecondary ? '52' : 'lg'}
    >
      <Box position="absolute" zIndex="1" left="2.5" color="fg.subtle" pointerEvents="none">
        <Search />
      </Box>
      <Input
        ref={input}
        type="search"
        ps="8"
        aria-label={label}
        placeholder={label}
        value={text}
        onChange={(event) => setDraft(event.target.value)}
        onKeyDown={(event) => {
          if (event.nativeEvent.isComposing || (event.key !== 'Enter' && event.key !== 'Escape')) return;
          event.preventDefault();
          send();
          event.currentTarget.blur();
        }}
      />
      {!text && !isSecondary && (
        <Kbd position="absolute" right="2" size="sm" variant="outline" color="fg.subtle" pointerEvents="none">
          /
        </Kbd>
      )}
    </Flex>
  );
}
