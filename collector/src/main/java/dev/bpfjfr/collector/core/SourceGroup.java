package dev.bpfjfr.collector.core;

import dev.bpfjfr.linux.BpfException;
import java.util.List;

/** Several sources of one feature. */
record SourceGroup(List<Source> members) implements Source {
    @Override
    public boolean drain(boolean flushing) throws BpfException {
        boolean found = false;
        for (int i = 0; i < members.size(); i++) {
            found |= members.get(i).drain(flushing);
        }
        return found;
    }

    @Override
    public void eachSecond() throws BpfException {
        for (Source member : members) {
            member.eachSecond();
        }
    }

    @Override
    public void settingsChanged() throws BpfException {
        for (Source member : members) {
            member.settingsChanged();
        }
    }

    @Override
    public void chunkBegan(boolean newRecording) throws BpfException {
        for (Source member : members) {
            member.chunkBegan(newRecording);
        }
    }

    @Override
    public void chunkEnding() throws BpfException {
        for (Source member : members) {
            member.chunkEnding();
        }
    }
}
